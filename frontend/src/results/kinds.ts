import {
  BedDouble,
  Bell,
  Cake,
  CalendarDays,
  Car,
  type LucideIcon,
  MapPin,
  Music,
  PartyPopper,
  Plane,
  Ticket,
  Users,
  Wallet,
} from "lucide-react";
import { count } from "../ui/format";
import { type Data, day, list, money, number, record, text } from "./reading";

export type Row = { title: string; detail?: string; code?: string; price?: string };
export type Content = { icon: LucideIcon; title: string; rows: Row[]; total?: string };
type Reader = (data: Data) => Content;

const ITINERARY_LINE = /^- (.+?)(?:, on arrival on ([\d-]+))?: (\S+), confirmation (\S+)$/;

const route = (flight: Data) => `${text(flight.origin)} to ${text(flight.destination)}`;
const flightName = (flight: Data) => `${text(flight.airline)} ${text(flight.flight_id)}`;
const departure = (flight: Data) => `${day(flight.date)} at ${text(flight.departs)}`;

function booking(icon: LucideIcon, title: string, row: (data: Data) => Row): Reader {
  return (data) => ({
    icon,
    title,
    rows: [{ ...row(data), code: text(data.confirmation_code), price: money(data.price, data) }],
  });
}

/** It may list bookings of other conversations, of which only its Markdown says more than the code. */
function itineraryRows(data: Data): Row[] {
  const lines = text(data.markdown).split("\n");
  return lines
    .filter((line) => line.startsWith("- "))
    .map((line) => {
      const [, title = line.slice(2), arrival, price, code] = ITINERARY_LINE.exec(line) ?? [];
      return { title: title.replace(/\\(.)/g, "$1"), detail: arrival && `From ${day(arrival)}`, price, code };
    });
}

const READERS: Record<string, Reader> = {
  flights: (data) => {
    const flights = list(data.flights, record);
    return {
      icon: Plane,
      title: `Flights from ${route(record(flights[0]))}`,
      rows: flights.map((flight) => ({
        title: flightName(flight),
        detail: departure(flight),
        price: money(flight.price, data),
      })),
    };
  },
  hotels: (data) => ({
    icon: BedDouble,
    title: `Hotels in ${text(data.city)}`,
    rows: list(data.hotels, record).map((hotel) => ({
      title: text(hotel.hotel_name),
      detail: count(number(hotel.stars), "star"),
      price: `${money(hotel.price, data)} a night`,
    })),
  }),
  flight_booking: booking(Plane, "Flight booked", (data) => ({
    title: route(data),
    detail: `${flightName(data)} · ${departure(data)}`,
  })),
  hotel_booking: booking(BedDouble, "Hotel booked", (data) => ({
    title: text(data.hotel_name),
    detail: `${count(number(data.nights), "night")} in ${text(data.city)}`,
  })),
  car_booking: booking(Car, "Car rented", (data) => ({
    title: `Rental car (${text(data.car_type)})`,
    detail: `One day in ${text(data.city)}`,
  })),
  attraction_booking: booking(Ticket, "Ticket booked", (data) => ({
    title: text(data.activity),
    detail: `One ticket in ${text(data.city)}`,
  })),
  itinerary: (data) => ({
    icon: CalendarDays,
    title: "Itinerary",
    rows: itineraryRows(data),
    total: money(data.total, data),
  }),
  invitations: (data) => {
    const emails = list(data.guest_emails, text);
    return {
      icon: Users,
      title: `${count(number(data.rsvp_count), "guest")} accepted`,
      rows: list(data.guest_names, text).map((title, index) => ({
        title,
        detail: emails[index] === title ? undefined : emails[index],
      })),
    };
  },
  budget: (data) => ({
    icon: Wallet,
    title: `Budget for ${count(number(data.rsvp_count), "guest")}`,
    rows: list(data.lines, record).map(({ item, quantity, unit_price, amount }) => ({
      title: text(item),
      detail: number(quantity) > 1 ? `${quantity} × ${money(unit_price, data)}` : undefined,
      price: money(amount, data),
    })),
    total: money(data.total, data),
  }),
  venue_booking: booking(MapPin, "Venue booked", (data) => ({
    title: text(data.location),
    detail: count(number(data.guest_count), "guest"),
  })),
  cake_order: booking(Cake, "Cake ordered", (data) => {
    const inscription = text(data.inscription) && ` · “${data.inscription}”`;
    return {
      title: text(data.flavor),
      detail: `${text(data.size)}, serves ${number(data.servings)}${inscription}`,
    };
  }),
  entertainment_booking: booking(Music, "Entertainment hired", (data) => ({ title: text(data.type) })),
  decorations_order: booking(PartyPopper, "Decorations bought", (data) => ({ title: text(data.theme) })),
  reminders: (data) => ({
    icon: Bell,
    title: "Reminders",
    rows: [
      { title: `The party at ${text(data.location)}`, detail: list(data.guest_emails, text).join(", ") },
    ],
  }),
};

/** Null for data of an unknown kind or shape, which the answer and the trace still show as text. */
export function contentOf(data: Data): Content | null {
  try {
    const kind = text(data.kind);
    const content = Object.hasOwn(READERS, kind) ? READERS[kind]?.(data) : null;
    return content?.rows.length ? content : null;
  } catch {
    return null;
  }
}
